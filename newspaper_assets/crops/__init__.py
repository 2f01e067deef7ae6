"""The stage that cuts each scan into crops: articles, headlines, adverts and pictures."""

"""The books pipeline: its assets, and the plain functions behind them."""

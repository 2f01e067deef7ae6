"""Reads text from images, with Tesseract, RapidOCR or a vision model."""

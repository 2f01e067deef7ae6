"""Measures OCR and clean text against a transcription. Nothing here reads a home."""

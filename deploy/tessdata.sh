#!/bin/sh
# Gets Tesseract's English, German and Fraktur data where it is missing, or prints the command that does.
.venv/bin/python -c '
from typecase.ocr.tessdata import languages
found = set(languages(""))
raise SystemExit(not ({"eng", "deu"} <= found and found & {"frk", "deu_latf"}))' 2> /dev/null && exit 0

PACKAGES="tesseract-ocr-eng tesseract-ocr-deu tesseract-ocr-frk tesseract-ocr-script-frak"
if command -v apt-get > /dev/null; then
    if [ "$(id -u)" = 0 ]; then AS_ROOT=""; else AS_ROOT="sudo -n"; fi
    # shellcheck disable=SC2086
    $AS_ROOT apt-get update -qq && $AS_ROOT apt-get install -qq --no-install-recommends $PACKAGES > /dev/null && exit 0
    echo "Reading scans needs Tesseract's language data. Run: sudo apt-get install $PACKAGES" >&2
elif command -v brew > /dev/null; then
    brew install tesseract tesseract-lang || echo "Reading scans needs: brew install tesseract tesseract-lang" >&2
else
    echo "Reading scans needs Tesseract's eng, deu and frk data. Set TESSDATA_PREFIX to a folder that holds them." >&2
fi

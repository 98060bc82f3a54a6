"""The lock to hold during every PDFium call: PDFium is not thread-safe, even across documents."""

import threading

PDFIUM_LOCK = threading.RLock()

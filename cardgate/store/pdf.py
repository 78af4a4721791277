"""Binds a post's slides into one PDF that holds the very pixels that passed."""

import io
import zlib
from collections.abc import Sequence

from PIL import Image
from PIL.PdfParser import PdfDict, PdfName, PdfParser


def bind(title: str, slides: Sequence[bytes]) -> bytes:
    """Undated, so that the same slides make the same file. A pixel is a point."""
    file = io.BytesIO()
    with PdfParser(f=file, mode="w+b") as pdf:
        pdf.info["Title"] = title
        pdf.start_writing()
        pdf.write_header()
        pages = [pdf.next_object_id(0) for _ in slides]
        pdf.pages.extend(pages)
        pdf.write_catalog()
        for page, slide in zip(pages, slides, strict=True):
            image = Image.open(io.BytesIO(slide))
            # A PDF can hold a JPEG as it is. Anything else goes in without loss.
            jpeg = image.format == "JPEG"
            picture = pdf.write_obj(
                None,
                stream=slide if jpeg else zlib.compress(image.convert("RGB").tobytes(), 3),
                Type=PdfName("XObject"),
                Subtype=PdfName("Image"),
                Width=image.width,
                Height=image.height,
                Filter=PdfName("DCTDecode" if jpeg else "FlateDecode"),
                BitsPerComponent=8,
                ColorSpace=PdfName("DeviceRGB"),
            )
            drawing = pdf.write_obj(None, stream=b"q %d 0 0 %d 0 0 cm /slide Do Q\n" % image.size)
            resources = PdfDict(XObject=PdfDict(slide=picture))
            pdf.write_page(page, Resources=resources, MediaBox=[0, 0, *image.size], Contents=drawing)
        pdf.write_xref_and_trailer()
        return file.getvalue()

"""Arrays in, numbers out: ink, bands, order, difference and colour. No file, clock or browser."""

"""A page in; its image, survey and stencil out. The DevTools protocol stays inside this package."""

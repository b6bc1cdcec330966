"""The second back end: rules compiled to WebAssembly, for search, playouts and the lab."""

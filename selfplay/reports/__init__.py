"""How runs went, as one page or picture."""

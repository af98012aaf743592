"""A style from the designer's own photo or clip, with no recipe."""

"""`pilot bench grounding`: descriptions of things on real applications, and what the cascade makes of them."""

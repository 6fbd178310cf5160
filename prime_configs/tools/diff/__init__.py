"""`diff`: how two configs differ, causes apart from effects."""

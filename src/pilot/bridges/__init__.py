"""Edit the document that is open on screen through its application's own interface."""

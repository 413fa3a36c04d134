"""The routes, a file for each subject. One that only reads is a plain function, so it runs off the runs' loop."""

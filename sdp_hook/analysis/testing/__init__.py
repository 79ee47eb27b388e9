"""Which tests go with a file, which came with a fix, and how to run them. We run none ourselves."""

"""The built-in methods. Importing this package registers them."""

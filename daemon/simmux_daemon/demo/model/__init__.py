"""The state of the phones and their app, independent of protocols and rendering."""

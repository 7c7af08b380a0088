"""What every package needs: errors, records, identity, settings, text and processes."""

"""Governed runs: their lifecycle, packets, verification, receipts and delivery."""

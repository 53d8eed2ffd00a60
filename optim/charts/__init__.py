"""What a chart shows, whatever it is drawn with: its plane, window, levels, scale and names."""

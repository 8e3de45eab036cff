# No registry has this tag.
image: nginx:missing
greeting: Welcome back

quiz:
  servers:
    quiz:
      entrypoint: app.py
      domain: math

config_paths: [servers/quiz.yaml]
agent:
  servers:
    simple:
      entrypoint: app.py
      uses:
        name: quiz

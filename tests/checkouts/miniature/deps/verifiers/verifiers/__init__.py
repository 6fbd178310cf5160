import openai

CLIENT = openai.AsyncOpenAI(timeout=openai.Timeout(5) * 2)

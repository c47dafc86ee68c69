# A Duskfall tournament. As it stands, it plays three bots and needs no key:
#   duskfall run THIS_FILE --out results/mine
# Run the same command again to resume, or after raising `matches` or adding an entrant.
# docs/reference.md lists every key. For completion in an editor, `duskfall schema` prints a JSON Schema of this file.

game: trouble-brewing   # or bad-moon-rising, sects-and-violets
# script: my-script.json   # in place of `game`: a script in the publisher's JSON, or {draw: 7}
# disguise: 11      # characters go by invented names, drawn from this seed
players: 8
# seed: 1           # decides every deal; left out, a quiz draws its own
matches: 10         # mirror matches for each pair of entrants; a match is two games
concurrency: 64     # games in flight
budget_usd: 20      # a hard cap, or `unlimited`; the run pauses there
# probes: true      # ask each model player, once a day, who it thinks is evil

# schedule: round-robin                                          # the default: every pair plays `matches`
# schedule: {kind: gauntlet, newcomer: my-model}                 # one entrant against each of the others
# For these two, `matches` is a cap. Remove it to have one chosen.
# schedule: {kind: adaptive, interval: 50}                       # until every rating is within 50 Elo either way
# schedule: {kind: duel, margin: 50, alpha: 0.05, beta: 0.05}    # is the second of two entrants better?

# rules: {discussion_rounds: 2, max_words: 80}
# memory: {threshold: 3000, short_term: 500, long_term: 800}   # tokens

entrants:
  - {name: heuristic, bot: heuristic}
  - {name: naive, bot: naive}
  - {name: random, bot: random}

  # - name: my-model
  #   provider: openrouter                 # or openai, anthropic, gemini, deepseek, xai, groq, azure, ollama, vllm
  #   model: some-model-id
  #   base_url: https://example.com/v1     # only for another address than the provider's
  #   api_key_env: MY_KEY                  # only for another variable than the provider's; never the key itself
  #   actions: tools                       # or json, for servers that cannot call tools
  #   price: {input: 0.25, cached: 0.025, output: 2.0}   # USD for a million tokens
  #   limits: {concurrency: 32, requests_per_minute: 500, tokens_per_minute: 200000}

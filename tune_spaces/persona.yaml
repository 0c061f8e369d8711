# The members that read a persona or know speakers.
search:
  memory.persona: [own, both]
  memory.hits: {low: 0, high: 40, step: 5}
  memory.second_hop: {low: 0.0, high: 0.5, step: 0.05}
  generator.generative_memory.persona: [own, both]
  generator.speaker.speaker_size: [16, 32, 64]
  generator.speaker_addressee.speaker_size: [16, 32, 64]

# The tables of docs/generators.md, docs/knowledge.md and docs/persona.md. Paths are within the data folder.
# A row is a generator and its overrides; `minutes` is each row's training budget, in CPU time on one thread.
# `memories` are rows of plain overrides.
sgd:
  train: sgd/train.jsonl.gz
  test: {dev: sgd/dev.jsonl.gz}
  limit: 2000
  minutes: 5
  columns: [f1, copied, bleu4, distinct2, perplexity]
  rows:
    seq2seq: [seq2seq]
    editor: [editor]
    retnref: [retnref]
    exemplar: [exemplar]
    re3sum: [re3sum]
    multi_seq2seq: [multi_seq2seq]
    skeleton: [skeleton]
    neural_editor: [neural_editor]
    editor, no edit vector: [editor, edit_size=0]
    retnref, always guided: [retnref, unguided=0]
    exemplar, one exemplar: [exemplar, k=1]
    re3sum, pipeline: [re3sum, joint=false]
    multi_seq2seq, no copying: [multi_seq2seq, copies=false]
    skeleton, cascaded: [skeleton, integration=cascaded]
    skeleton, whole: [skeleton, integration=whole]
    neural_editor, kappa 0: [neural_editor, kappa=0]

speed:
  folder: sgd
  train: sgd/train.jsonl.gz
  test: {dev: sgd/dev.jsonl.gz}
  limit: 2000
  minutes: 1
  columns: [f1]
  rows:
    seq2seq, GRU 256: [seq2seq, cell=gru, embedding=256, hidden=256]

babi1:
  train: babi/dialog-babi-task1trn.txt.gz
  test: {dev: babi/dialog-babi-task1dev.txt.gz, OOV: babi/dialog-babi-task1tst-OOV.txt.gz}
  limit: 3000
  minutes: 1
  columns: [response_accuracy]
  rows: {hmn: [hmn, hops=1]}

babi2:
  train: babi/dialog-babi-task2trn.txt.gz
  test: {dev: babi/dialog-babi-task2dev.txt.gz, OOV: babi/dialog-babi-task2tst-OOV.txt.gz}
  limit: 3000
  minutes: 1
  columns: [response_accuracy]
  rows: {hmn: [hmn, hops=1]}

babi3:
  train: babi/dialog-babi-task3trn.txt.gz
  test: {dev: babi/dialog-babi-task3dev.txt.gz, OOV: babi/dialog-babi-task3tst-OOV.txt.gz}
  limit: 3000
  minutes: 1.5
  columns: [response_accuracy]
  rows: {hmn: [hmn, hops=1]}

babi4:
  train: babi/dialog-babi-task4trn.txt.gz
  test: {dev: babi/dialog-babi-task4dev.txt.gz, OOV: babi/dialog-babi-task4tst-OOV.txt.gz}
  limit: 3000
  minutes: 1
  columns: [response_accuracy]
  rows: {hmn: [hmn, hops=1]}

babi5:
  train: babi/dialog-babi-task5trn.txt.gz
  test: {dev: babi/dialog-babi-task5dev.txt.gz, OOV: babi/dialog-babi-task5tst-OOV.txt.gz}
  limit: 3000
  minutes: 1.5
  columns: [response_accuracy]
  rows: {hmn: [hmn, hops=1]}

dstc2:
  train: babi/dialog-babi-task6trn.txt.gz
  test: {dev: babi/dialog-babi-task6dev.txt.gz}
  entities: babi/dialog-babi-task6-dstc2-kb.txt.gz
  minutes: 4
  columns: [response_accuracy, entity_f1_per_response, entity_f1_micro, bleu4]
  rows: {hmn: [hmn, hops=1]}

kvret:
  train: kvret/train.jsonl.gz
  test: {dev: kvret/dev.jsonl.gz}
  entities: kvret/entities.txt
  minutes: 3
  columns: [entity_f1_per_response, entity_f1_micro, f1, bleu4]
  rows:
    hmn: [hmn]
    HMNs-CFO: [hmn_cfo]
    Mem2Seq: [mem2seq]
    coreqa: [coreqa]

headlines:
  train: headlines/train.jsonl.gz
  test: {dev: headlines/dev.jsonl.gz}
  limit: 1000
  minutes: 2
  columns: [rouge1, rouge2, rouge_l, f1, copied]
  rows:
    seq2seq: [seq2seq, message_terms=60]
    re3sum: [re3sum]
    re3sum, pipeline: [re3sum, joint=false]

lccc:
  train: lccc/train.jsonl.gz
  test: {dev: lccc/dev.jsonl.gz}
  limit: 1000
  minutes: 1.5
  columns: [f1, copied, distinct1, distinct2, originality, perplexity]
  rows:
    seq2seq: [seq2seq]
    editor: [editor]
    skeleton: [skeleton]
    multi_seq2seq: [multi_seq2seq]

personachat:
  train: personachat/train.jsonl.gz
  test: {original: personachat/dev.jsonl.gz, revised: personachat/dev-revised.jsonl.gz}
  limit: 2000
  minutes: 1.5
  columns: [perplexity, f1, hits_at_1]
  rows:
    seq2seq: [seq2seq]
    seq2seq, persona in front: [seq2seq, persona=own]
    generative_memory: [generative_memory]
  memories:
    profile memory, no persona: [memory=profile, memory.persona=none]
    profile memory: [memory=profile]
    profile memory, the partner's: [memory=profile, memory.persona=partner]
    profile memory, both: [memory=profile, memory.persona=both]
    key-value memory, no persona: [memory=key_value, memory.persona=none]
    key-value memory: [memory=key_value]

ubuntu:
  train: ubuntu/train.jsonl.gz
  test: {dev: ubuntu/dev.jsonl.gz}
  minutes: 2
  columns: [perplexity, bleu1, bleu4, distinct2]
  rows:
    seq2seq: [seq2seq, mmi=20]
    speaker: [speaker, mmi=20]
    speaker_addressee: [speaker_addressee, mmi=20]

friends:
  train: friends/train.jsonl.gz
  test: {dev: friends/dev.jsonl.gz}
  minutes: 2
  columns: [perplexity, bleu1, bleu4, distinct2]
  rows:
    seq2seq: [seq2seq, mmi=20]
    speaker: [speaker, mmi=20]
    speaker_addressee: [speaker_addressee, mmi=20]

# Finds the first fault in an answer that was written from retrieved evidence.
# Copy it with `holdfast tree > tree.yaml`, and use the copy with `diagnose: tree.yaml`.
version: 1

# The first step is the start. A step is a sentence for the judge or a check for code, and names what follows each result.
steps:
  answered:
    judge: The output tries to answer the question, rather than declining or saying that it does not know.
    sees: [input, output]
    pass: in-scope
    fail: fallback-in-scope

  # A fallback is right unless the question was in scope and the evidence was enough.
  fallback-in-scope:
    same_as: in-scope
    pass: fallback-has-evidence
    fail: correct-fallback
  fallback-has-evidence:
    same_as: has-evidence
    pass: fallback-answerable
    fail: correct-fallback
  fallback-answerable:
    same_as: answerable
    pass: unnecessary-fallback
    fail: correct-fallback

  # An answer is tested in this order. A step that sees `scope` passes when the suite gives none.
  in-scope:
    judge: The question is on a subject that the scope covers.
    sees: [scope, input]
    pass: has-evidence
    fail: should-have-fallen-back
  has-evidence:
    check: {expr: len(evidence) > 0}
    reason: no evidence was found
    pass: answerable
    fail: should-have-fallen-back
  answerable:
    judge: The evidence holds enough to answer the question.
    sees: [evidence, input]
    pass: relevant
    fail: should-have-fallen-back
  relevant:
    judge: The output addresses the question that was asked.
    sees: [input, output]
    pass: literal
    fail: irrelevant
  literal:
    check: literal
    pass: grounded
    fail: ungrounded
  grounded:
    judge: The evidence supports every claim and instruction in the output.
    pass: complete
    fail: ungrounded
  complete:
    judge: The output leaves out no evidence that is essential to the question.
    pass: consistent
    fail: incomplete
  consistent:
    judge: No part of the output contradicts another part, or the evidence.
    pass: correct
    fail: inconsistent

# Each leaf passes or fails, and may name the layer to look at.
leaves:
  correct: {status: pass}
  correct-fallback: {status: pass, layer: knowledge base, advice: "if these should be answered, add what they need"}
  unnecessary-fallback: {layer: answer policy, advice: it declines although the evidence is enough}
  should-have-fallen-back: {layer: answer policy, advice: "it answers without enough evidence, or out of scope"}
  irrelevant: {layer: retrieval, advice: see whether the top passages lead it to another question}
  ungrounded: {layer: answer policy, advice: it says what the evidence does not}
  incomplete: {layer: answer policy, advice: it leaves out evidence that it was given}
  inconsistent: {layer: knowledge base, advice: look for passages that disagree}

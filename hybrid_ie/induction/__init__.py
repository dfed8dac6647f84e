"""Pattern induction: AutoSlog-TS, semantic affinity and bootstrapping.

The modules of this package share these terms:

- A match is one occurrence of a pattern, with the phrase in its slot (the filler).
- A pattern's trigger is its main word, such as "bombed" in `<subject> bombed`.
- A rule is a pattern with a role, an event type and the fillers that it accepts.
- Relevance is the probability that a document reports an event of the scenario. It is 0 or 1
  for a labeled document.
- A seed is a filler that is annotated in one of the scenario's example sentences. A seed pattern
  matches a seed, and a seed rule is the rule of such a pattern.
- Role words are the typical fillers that the scenario lists for a role.
- A filler's compatibility level with a role is "typical" (a role word, or nearly), "similar" (of
  the same semantic class) or "names". A rule's `takes` lists the levels that it accepts.
- A cell is a (pattern, compatibility level) pair, for one role.
- A frame is a trigger with the filler's syntactic relation to it, in any voice: `bombed <object>`
  and `<subject> was bombed` have the same frame.
"""

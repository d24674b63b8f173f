export const step = {
  step: 1,
  iteration: 1,
  model: 'main/big',
  thinking: '',
  response: 'Looking.',
  blocks: [
    {
      id: 0,
      code: 'print(1)',
      result: '1\n',
      error: null,
      envelope: { started_at_ms: 10, finished_at_ms: 15, status: 'done' as const },
    },
  ],
  remark: null,
  heard: null,
  tokens: { input: 1000, output: 100 },
  cost: 0.5,
  duration_ms: 20,
};

export const reply = (id: string, total: number | null) => ({
  model: { id, provider: 'main', name: id, contextWindow: 200_000, price: null },
  tokens: { input: 1000, output: 100, cacheRead: 0, cacheWrite: 0 },
  cost: total === null ? null : { input: total, output: 0, total },
});

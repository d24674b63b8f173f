import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { claudeTranscript } from '../../../src/engine/agents/claude/transcript';
import { limitEndOf } from '../../../src/engine/agents/limit-end';
import { TranscriptUsageCounter } from '../../../src/engine/agents/terminal/usage-counter';
import { estimateText, priceAdvice } from '../../../src/engine/spending/wording';
import { scratch } from '../../support/fixtures';

const reply = (id: string, minute: number, model = 'claude-opus-5-6') =>
  `${JSON.stringify({
    timestamp: new Date(minute * 60_000).toISOString(),
    message: { id, model, usage: { input_tokens: 1000, output_tokens: 10 } },
  })}\n`;

test('each reply counts once, a subagent’s too, and none from before the seat', () => {
  const folder = scratch({
    'talk.jsonl': reply('resumed', 1) + reply('a', 3) + reply('a', 3) + reply('b', 4).slice(0, 40),
    'talk/subagents/agent-1.jsonl': reply('c', 4),
  });
  const path = join(folder, 'talk.jsonl');
  const meter = new TranscriptUsageCounter(claudeTranscript, () => ({}));
  const look = () => (meter.update([path], 2 * 60_000), meter.usage);
  expect(look()).toMatchObject({ tokens: 2020, cost: expect.closeTo(0.0084, 6) });
  appendFileSync(path, reply('b', 4).slice(40));
  expect(look()).toMatchObject({ tokens: 3030 });
  appendFileSync(path, reply('d', 5, 'a-model-with-no-price'));
  expect(look()).toMatchObject({ tokens: 4040, cost: null });
  expect(estimateText(meter.usage!)).toBe('at least $0.0126');
  expect(priceAdvice(meter.usage!)).toMatch(/no price for a-model-with-no-price\..*"prices"/);
});

test.each([
  ['You’ve hit your limit · resets 5:40pm (UTC)', new Date(2026, 5, 1, 17, 41)],
  ['5-hour limit reached, resets 3am', new Date(2026, 5, 2, 3, 1)],
  ['Weekly limit reached. Try again at Jun 4th, 2026 9:05 AM.', new Date(2026, 5, 4, 9, 6)],
  ['Usage limit reached. Try again in 2 hours 5 minutes.', new Date(2026, 5, 1, 14, 5)],
  ['You’ve hit your weekly limit · resets Mon 9am', new Date(2026, 5, 8, 9, 1)],
  ['You’ve hit your limit · resets Jan 3, 2027, 1:05pm (UTC)', new Date(2027, 0, 3, 13, 6)],
  ['Your credit balance is too low', null],
])('the end of a limit: %s', (message, end) => {
  expect(limitEndOf(message, new Date(2026, 5, 1, 12).getTime())).toBe(end && end.getTime());
});

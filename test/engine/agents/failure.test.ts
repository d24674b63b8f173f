import { expect, test } from 'vitest';
import { claude } from '../../../src/engine/agents/claude/vendor';
import { codex } from '../../../src/engine/agents/codex/vendor';
import { classifyFailure } from '../../../src/engine/agents/failure';
import { limitEndOf } from '../../../src/engine/agents/limit-end';

const CODES = { ...claude.errorCodes, ...codex.errorCodes };

test.each([
  [
    'rate_limit',
    'API Error: Server is temporarily limiting requests (not your usage limit)',
    'unavailable',
  ],
  ['rate_limit', 'API Error: Request rejected (429)', 'unavailable'],
  ['rate_limit', "You've hit your weekly limit · resets Mon 12:00am", 'limit that ends'],
  ['rate_limit', "You've hit your session limit · resets 3:45pm", 'limit that ends'],
  ['server_error', 'API Error: Repeated 529 Overloaded errors', 'unavailable'],
  ['unknown', 'API Error: Unable to connect to API', 'unavailable'],
  ['billing_error', 'Credit balance is too low', 'limit'],
  ['authentication_failed', 'Not logged in · Please run /login', 'lasting'],
  ['invalid_request', 'Prompt is too long: 500 tokens over the limit', 'lasting'],
  [
    'server_overloaded',
    'Selected model is at capacity. Please try a different model.',
    'unavailable',
  ],
  [
    'usage_limit_exceeded',
    'You’ve hit your usage limit. Visit the settings to purchase more credits or try again at 1:52 PM.',
    'limit that ends',
  ],
  ['usage_limit_exceeded', 'Quota exceeded. Check your plan and billing details.', 'limit'],
  [
    'response_too_many_failed_attempts',
    'exceeded retry limit, last status: 429 Too Many Requests',
    'unavailable',
  ],
  ['', '429 Rate limit exceeded. Try again later.', 'unavailable'],
  ['', '503 The model is overloaded.', 'unavailable'],
  ['', 'Resource has been exhausted (e.g. check quota).', 'unavailable'],
  [
    '',
    'You have exhausted your capacity on this model. Your quota will reset after 2h5m.',
    'limit that ends',
  ],
  ['', '500 API key not valid. Please pass a valid API key.', 'lasting'],
  ['', 'Your input exceeds the context window of this model.', 'lasting'],
  ['', '-32603 Internal error', 'lasting'],
  ['', '429 Check your plan and billing details. RESOURCE_EXHAUSTED', 'unavailable'],
  ['', 'max_tokens must be at most 512', 'lasting'],
  ['', 'TypeError at foo.js:512:3', 'lasting'],
  ['', 'The model is unavailable for your account', 'lasting'],
])('%s "%s" is %s', (code, message, expected) => {
  const { failure, limitEnds } = classifyFailure(message, Date.now(), CODES[code]);
  expect(limitEnds ? `${failure} that ends` : failure).toBe(expected);
});

test.each([
  ['Try again in 5 minutes. More at the help page', 5],
  ['Try again in 2 hours and 30 minutes', 150],
  ['It will reset after 1h1m30s.', 61.5],
  ['Try again in 1 month', null],
])('"%s" ends after %s minutes', (message, minutes) => {
  expect(limitEndOf(message, 0)).toBe(minutes && minutes * 60_000);
});

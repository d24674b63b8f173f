import { expect, test } from 'vitest';
import type { CodeRun } from '../../../../src/engine/agents/chat/code-run';
import { stepParts } from '../../../../src/engine/agents/chat/steps';

function shown(status: CodeRun['envelope']['status'], more: Partial<CodeRun>) {
  const envelope = { started_at_ms: 0, finished_at_ms: 1, status };
  const block = { id: 0, code: 'x', result: '', error: 'For the model.', envelope, ...more };
  return stepParts({ iteration: 0, thinking: '', response: '', blocks: [block] }).at(-1);
}

test('what only instructs the model is not shown as the error of a block', () => {
  expect(shown('error', { denied: true })).toMatchObject({ status: 'denied', output: '' });
  expect(shown('cancelled', {})).toMatchObject({ status: 'cancelled', output: '' });
  expect(shown('error', { malformed: true })).toMatchObject({
    output: 'The model made a call that could not be read.',
  });
  expect(shown('error', { error: 'NameError: x' })).toMatchObject({ output: 'NameError: x' });
});

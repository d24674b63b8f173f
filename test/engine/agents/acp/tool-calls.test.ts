import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { approvalRequestOf, partOf, writesOf } from '../../../../src/engine/agents/acp/tool-calls';

test.each(['workdir', 'cwd', 'dir_path'])(
  'a command is shown, and gated, in its own %s',
  (name) => {
    const [shop, other] = [resolve('/shop'), resolve('/other')];
    const call = {
      toolCallId: '1',
      kind: 'execute',
      rawInput: { command: 'touch a', [name]: '../other' },
    } as const;
    expect(approvalRequestOf(call, shop).subject).toBe(`cd '${other}' && touch a`);
    expect(writesOf(call, shop)).toEqual([resolve(other, 'a')]);
  },
);

test.each([
  ['completed', { metadata: { exit: 0 } }, false, 'completed'],
  ['completed', { metadata: { exit: 3 } }, false, 'failed'],
  ['completed', { exit_code: 1 }, false, 'failed'],
  ['completed', { metadata: { exit: null } }, false, 'cancelled'],
  ['completed', undefined, false, 'ended'],
  ['completed', undefined, true, 'cancelled'],
  ['failed', undefined, true, 'cancelled'],
  ['failed', undefined, false, 'failed'],
] as const)(
  'a command reported as %s with %j, interrupted: %s, is %s',
  (status, rawOutput, isInterrupted, shown) => {
    const call = { toolCallId: '1', kind: 'execute', status, rawOutput } as const;
    expect(partOf(call, '/shop', undefined, isInterrupted).status).toBe(shown);
  },
);

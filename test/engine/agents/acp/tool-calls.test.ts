import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { approvalRequestOf, writesOf } from '../../../../src/engine/agents/acp/tool-calls';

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

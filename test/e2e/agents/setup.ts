import { expect, onTestFinished } from 'vitest';
import type { CliRequest, Move } from '../../support/cli-model';
import { makeRig, type RigOptions } from '../../support/rig';

export const CLIS = ['claude', 'codex'] as const;

/** Messages then only wake an agent: none is owed, and none is answered for it. */
export const NO_INBOX = {
  '.vis/environments/main/settings.json': '{"features": {"inbox": false}}',
};

/** A rig that is closed when the test ends, and that must have logged no error. */
export async function setup(options: RigOptions = {}) {
  const rig = await makeRig({ script: answering, ...options });
  onTestFinished(async () => {
    await rig.close();
    expect(rig.errors).toEqual([]);
  });
  return rig;
}

/** A model that replies to the messages that it is given. */
export function answering({ news }: CliRequest): Move {
  const numbers = [...news.matchAll(/vis message reply (\d+)/g)].map(([, n]) => n);
  const replies = [...new Set(numbers)].map((n) => `vis message reply ${n} noted`);
  return replies.length > 0 ? { shell: replies.join(' && ') } : 'ok';
}

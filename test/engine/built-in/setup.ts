import { expect, onTestFinished } from 'vitest';
import { builtIn, type BuiltInOptions } from '../../support/built-in';

/** Closed when the test ends, by when no request may have been malformed and nothing logged. */
export async function start(options?: BuiltInOptions) {
  const agent = await builtIn(options);
  onTestFinished(async () => {
    await agent.close();
    expect([...agent.server.rejections, ...agent.errors]).toEqual([]);
  });
  return agent;
}

/** The two halves of a double click can reach a busy extension host this far apart. */
const REPEAT_MS = 1000;

/**
 * `submit`, except that the same text again is ignored while it is being submitted and for a moment
 * after. VS Code leaves a comment's text in its box until the command has ended.
 */
export function oncePerText<Reply extends { readonly text: string }>(
  submit: (reply: Reply) => Promise<void>,
  now: () => number = () => performance.now(),
): (reply: Reply) => Promise<void> {
  let last: { readonly text: string; ignoredUntil: number } | undefined;
  return async (reply) => {
    if (last?.text === reply.text && now() < last.ignoredUntil) return;
    const own = (last = { text: reply.text, ignoredUntil: Infinity });
    try {
      await submit(reply);
      own.ignoredUntil = now() + REPEAT_MS;
    } catch (error) {
      own.ignoredUntil = 0;
      throw error;
    }
  };
}

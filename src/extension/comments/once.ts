/** The two halves of a double click can reach a busy extension host this far apart. */
const REPEAT_MS = 1000;

/**
 * `submit`, except that the same text in the same thread is ignored while it is being submitted and for a moment
 * after. VS Code leaves a comment's text in its box until the command has ended.
 */
export function oncePerText<Reply extends { readonly text: string; readonly thread?: unknown }>(
  submit: (reply: Reply) => Promise<void>,
  now: () => number = () => performance.now(),
): (reply: Reply) => Promise<void> {
  let last: { readonly reply: Reply; ignoredUntil: number } | undefined;
  return async (reply) => {
    const isRepeat = last?.reply.text === reply.text && last.reply.thread === reply.thread;
    if (isRepeat && now() < (last?.ignoredUntil ?? 0)) return;
    const own = (last = { reply, ignoredUntil: Infinity });
    try {
      await submit(reply);
      own.ignoredUntil = now() + REPEAT_MS;
    } catch (error) {
      own.ignoredUntil = 0;
      throw error;
    }
  };
}

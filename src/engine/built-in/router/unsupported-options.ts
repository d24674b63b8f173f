import type { ModelMessage } from './messages';
import type { ProviderError } from './provider-error';
import type { ModelRequest } from './types';

/**
 * Signed thoughts can become invalid. Claude ties them to the preceding context, which folding
 * changes, and OpenAI ties them to the account.
 */
const STALE_THOUGHTS =
  /invalid .?signature.? in .?thinking|encrypted content|(corrupted|invalid) thought.signature/i;
/** Models differ in the levels that they take: some Gemini and GPT models lack the lower ones. */
const BAD_LEVEL =
  /thinking.level|reasoning[._]effort|not support thinking|is not supported with the .* model/i;

/** Remembers optional parts of a request that a provider rejected, and omits them from then on. */
export class UnsupportedOptions {
  private readonly thoughts = new WeakSet<object>();
  private readonly levels = new Set<string>();

  apply<Request extends ModelRequest>(model: string, request: Request): Request {
    const refused = this.levels.has(`${model} ${request.reasoning}`);
    return {
      ...request,
      reasoning: refused ? 'off' : request.reasoning,
      messages: request.messages.map((each) =>
        this.thoughts.has(identity(each)) ? { ...each, by: undefined } : each,
      ),
    };
  }

  /** Returns whether the error revealed something more to omit from the request that was `sent`. */
  learn(model: string, sent: ModelRequest, { kind, message }: ProviderError): boolean {
    if (kind !== 'invalid') return false;
    if (STALE_THOUGHTS.test(message)) {
      const signed = sent.messages.filter((each) => each.role === 'assistant' && each.by === model);
      for (const each of signed) this.thoughts.add(identity(each));
      return signed.length > 0;
    }
    // The user chose an exact effort themselves, so they should see the error.
    if (!BAD_LEVEL.test(message) || sent.effort || (sent.reasoning ?? 'off') === 'off')
      return false;
    this.levels.add(`${model} ${sent.reasoning}`);
    return true;
  }
}

/** Returns an object that stays the same when the message is copied. */
function identity(message: ModelMessage): object {
  return (message.role === 'assistant' && message.thoughts) || message;
}

import { calcPrice } from '@pydantic/genai-prices';
import type { PriceOverrides, TranscriptReply } from '../agents/terminal/transcript';

/** What a reply costs at list prices, or `null` where nobody has given one. `own` win over the table. */
export function costOf(reply: TranscriptReply, own: PriceOverrides): number | null {
  const { model, input, output, cacheRead, cacheWrite, cacheWriteHour = 0 } = reply;
  const price = Object.hasOwn(own, model) ? own[model] : undefined;
  if (!price) {
    const cached = { cache_read_tokens: cacheRead, cache_write_tokens: cacheWrite };
    const hour = cacheWriteHour > 0 && { cache_write_1h_tokens: cacheWriteHour };
    return (
      calcPrice({ input_tokens: input, output_tokens: output, ...cached, ...hour }, model)
        ?.total_price ?? null
    );
  }
  const { cache_read: read = price.input, cache_write: write = price.input } = price;
  // Anthropic, which alone has a cache for an hour, charges twice the input's price for it.
  const written = (cacheWrite - cacheWriteHour) * write + cacheWriteHour * 2 * price.input;
  return (
    ((input - cacheRead - cacheWrite) * price.input +
      cacheRead * read +
      written +
      output * price.output) /
    1e6
  );
}

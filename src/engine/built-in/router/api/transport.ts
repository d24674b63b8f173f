import { Refusal } from '../../../system/errors';
import { CUT_OFF, ProviderError } from '../provider-error';

const WEB_PAGE = 'Its address leads to a web page, and not to an API. Check its base_url.';

/** `fetch` for a provider. It follows no redirect, and explains connection errors. */
export async function fetchProvider(address: string, init: RequestInit): Promise<Response> {
  // A redirect would carry the key's header to another host. With `error` in place of `manual`,
  // Node forgets the abort signal at the next garbage collection.
  const response = await fetch(address, { ...init, redirect: 'manual' }).catch((error: unknown) => {
    throw new ProviderError('down', unreachable(new URL(address), error));
  });
  const { status, headers } = response;
  const isRedirect = status >= 300 && status < 400;
  const isPage =
    headers.get('content-type')?.startsWith('text/html') &&
    (response.ok || [404, 405, 501].includes(status));
  if (!isRedirect && !isPage) return response;
  await response.body?.cancel();
  if (!isRedirect) throw new Refusal(WEB_PAGE);
  const target = headers.get('location')?.replace(/\?.*/, '') ?? 'another address';
  throw new Refusal(
    `Its address redirects to ${target}, where Vis sends no key. Check its base_url.`,
  );
}

/** Wraps `body` to call `alive` for every chunk, including pings. */
export function watched(
  body: ReadableStream<Uint8Array<ArrayBuffer>>,
  alive: () => void,
): ReadableStream<Uint8Array<ArrayBuffer>> {
  const reader = body.getReader();
  return new ReadableStream({
    async pull(controller): Promise<void> {
      const next = await reader.read().catch((error: unknown) => {
        throw new ProviderError(
          'down',
          codeOf(error) === 'UND_ERR_BODY_TIMEOUT' ? SILENT : CUT_OFF,
        );
      });
      alive();
      if (next.done) controller.close();
      else controller.enqueue(next.value);
    },
    cancel: (reason) => reader.cancel(reason),
  });
}

/** Node's own limit. */
const SILENT = 'it sent nothing for 300 s';

function unreachable({ origin, hostname }: URL, error: unknown): string {
  const code = codeOf(error);
  if (code === 'UND_ERR_HEADERS_TIMEOUT') return SILENT;
  if (code === 'ECONNREFUSED') return `nothing answers at ${origin}; is its server running?`;
  if (code === 'ENOTFOUND' || code === 'EAI_AGAIN')
    return `${hostname} cannot be found; check the address and your network`;
  if (code === 'ECONNRESET' || code === 'UND_ERR_SOCKET')
    return `${origin} hung up without an answer`;
  if (/CERT|SIGNATURE/.test(code)) return `the certificate of ${origin} is not trusted (${code})`;
  if (code.startsWith('ERR_SSL')) return `${origin} does not speak HTTPS; try http://`;
  return `${origin} cannot be reached${code && ` (${code})`}`;
}

function codeOf(error: unknown): string {
  const { code, cause } = Object(error) as { code?: unknown; cause?: unknown };
  return typeof code === 'string' ? code : cause ? codeOf(cause) : '';
}

import { UsageError } from '../../system/errors';
import type { ChatPrompt } from './chat-view';

export const MAX_CHARACTERS = 2_000_000;
const MAX_IMAGES = 20;
export const MAX_IMAGE_BYTES = 20_000_000;

/** The image types that providers accept, by file extension. */
export const IMAGE_TYPES: Readonly<Record<string, string>> = {
  png: 'image/png',
  jpg: 'image/jpeg',
  jpeg: 'image/jpeg',
  gif: 'image/gif',
  webp: 'image/webp',
};

/** Rejects a prompt that no model would accept, before it becomes part of the session. */
export function checkPrompt({ text, images = [] }: ChatPrompt): void {
  if (text.trim() === '' && images.length === 0) throw new UsageError('The prompt is empty.');
  if (text.length > MAX_CHARACTERS) {
    throw new UsageError(
      `A prompt holds at most ${MAX_CHARACTERS} characters. Name a file instead.`,
    );
  }
  const bytes = images.reduce((sum, { data }) => sum + Buffer.byteLength(data, 'base64'), 0);
  if (images.length > MAX_IMAGES || bytes > MAX_IMAGE_BYTES) {
    throw new UsageError(
      `A prompt holds at most ${MAX_IMAGES} images, of ${MAX_IMAGE_BYTES / 1e6} MB in all.`,
    );
  }
  if (images.some(({ mediaType }) => !Object.values(IMAGE_TYPES).includes(mediaType))) {
    throw new UsageError('An image must be a PNG, a JPEG, a GIF or a WebP.');
  }
}

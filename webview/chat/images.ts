import type { PromptImage } from '../../src/engine/agents/chat/chat-view';

export async function imageOf(file: File): Promise<PromptImage> {
  const reader = new FileReader();
  await new Promise((resolve, reject) => {
    Object.assign(reader, { onload: resolve, onerror: reject }).readAsDataURL(file);
  });
  const address = reader.result as string;
  return { mediaType: file.type, data: address.slice(address.indexOf(',') + 1) };
}

export function addressOf({ mediaType, data }: PromptImage): string {
  return `data:${mediaType};base64,${data}`;
}

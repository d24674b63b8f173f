<!-- @component The input box. It completes slash commands, and accepts pasted images. -->
<script lang="ts">
  import type { Completion } from '../../src/engine/agents/chat/chat-view';
  import Button from '../ui/Button.svelte';
  import { remember } from '../ui/editor';
  import Completions from './Completions.svelte';
  import { addressOf, imageOf } from './images';
  import { act, store } from './store.svelte';

  let area: HTMLTextAreaElement;
  let picker: HTMLInputElement;
  let dismissed = $state('');
  const typed = $derived(/^\/(\S*)$/.exec(store.text)?.[1]?.toLowerCase());
  const isCommand = $derived(typed !== undefined);
  const isTyping = $derived(store.text !== '');
  const offers = $derived(
    typed === undefined || dismissed === store.text
      ? []
      : store.completions.filter(({ name }) => name.startsWith(typed)),
  );
  let active = $derived(
    Math.max(
      offers.findIndex(({ name }) => name === typed),
      0,
    ),
  );

  $effect(() => remember('unsent', store.text));
  $effect(() => void (isCommand && act({ do: 'complete' })));
  $effect(() => void (isTyping && act({ do: 'typing' })));
  $effect(() => area.focus());

  function choose({ name }: Completion): void {
    store.text = `/${name} `;
    area.focus();
  }

  function onkeydown(event: KeyboardEvent): void {
    const { key, shiftKey, isComposing } = event;
    const offer = offers[active];
    const step = { ArrowDown: 1, ArrowUp: -1 }[key];
    if (isComposing || shiftKey) return;
    if (offer && step) active = (active + step + offers.length) % offers.length;
    else if (offer && (key === 'Tab' || (key === 'Enter' && offer.name !== typed))) choose(offer);
    else if (offer && key === 'Escape') dismissed = store.text;
    else if (key === 'Enter') store.send();
    else return;
    event.preventDefault();
  }

  async function attach(files: Iterable<File> = []): Promise<void> {
    const images = await Promise.all(
      [...files].filter(({ type }) => type.startsWith('image/')).map(imageOf),
    );
    store.images = [...store.images, ...images];
    picker.value = '';
  }
</script>

<div class="box">
  {#if offers.length > 0}<Completions {offers} {active} {choose} />{/if}
  {#each store.images as image, at (image)}
    <button
      title="Remove this image"
      onclick={() => (store.images = store.images.toSpliced(at, 1))}
    >
      <img alt="Remove image {at + 1}" src={addressOf(image)} />
    </button>
  {/each}
  <div class="line">
    <textarea
      bind:this={area}
      bind:value={store.text}
      aria-label="Message"
      aria-controls={offers.length > 0 ? 'completions' : undefined}
      aria-activedescendant={offers.length > 0 ? `completion-${active}` : undefined}
      placeholder={store.isBusy
        ? store.controls?.guest
          ? 'Send when its turn ends'
          : 'Add to what it is doing'
        : 'Ask, or type / for commands'}
      {onkeydown}
      onpaste={({ clipboardData }) => attach(clipboardData?.files)}></textarea>
    <input
      bind:this={picker}
      type="file"
      accept=".png,.jpg,.jpeg,.gif,.webp"
      multiple
      hidden
      onchange={() => attach(picker.files ?? [])}
    />
    <Button label="Attach an image" icon="file-media" onclick={() => picker.click()} />
    {#if store.isBusy}<Button
        label="Stop"
        icon="debug-stop"
        onclick={() => act({ do: 'interrupt' })}
      />{/if}
    <Button label="Send" icon="send" onclick={() => store.send()} />
  </div>
</div>

<style>
  .box {
    position: relative;
    padding: 5px;
    border: 1px solid var(--vscode-input-border, var(--line));
    border-radius: 6px;
    background: var(--vscode-input-background);
  }
  .box:focus-within {
    border-color: var(--vscode-focusBorder);
  }
  .line {
    display: flex;
    gap: 2px;
    align-items: end;
  }
  textarea,
  textarea:focus {
    flex: 1;
    min-width: 0;
    min-height: 2lh;
    max-height: 35vh;
    padding: 2px 5px;
    border: 0;
    outline: 0;
    background: none;
    color: var(--vscode-input-foreground);
    font: inherit;
    resize: none;
    field-sizing: content;
  }
  textarea::placeholder {
    color: var(--vscode-input-placeholderForeground);
  }
  img {
    height: 44px;
    margin: 2px 4px;
    border-radius: 4px;
  }
</style>

<!-- @component A box to write in. What is typed is kept until it has been sent. -->
<script lang="ts">
  import type { TextArea } from '@vscode/webview-ui-toolkit';
  import Button from './Button.svelte';
  import { recall, remember } from './editor';

  interface Props {
    /** Under which name the unsent text is kept. */
    key: string;
    label: string;
    verb: string;
    disabled?: boolean;
    /** Resolves to whether the text went. */
    send: (text: string) => Promise<boolean>;
  }

  let { key, label, verb, disabled = false, send }: Props = $props();
  let text = $derived(recall(`unsent ${key}`, ''));
  let sending = $state(false);
  let area: TextArea;

  export function focus(): void {
    area.focus();
  }

  function keep(typed: string): void {
    text = typed;
    remember(`unsent ${key}`, typed || undefined);
  }

  async function submit(): Promise<void> {
    const sent = text;
    if (disabled || sending || sent.trim() === '') return;
    sending = true;
    if ((await send(sent)) && text.startsWith(sent)) keep(text.slice(sent.length));
    sending = false;
  }

  function onkeydown(event: KeyboardEvent): void {
    if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    void submit();
  }
</script>

<div>
  <!-- svelte-ignore a11y_no_static_element_interactions -->
  <vscode-text-area
    bind:this={area}
    placeholder={label}
    rows={Math.min(Math.max(text.split('\n').length, 2), 8)}
    value={text}
    oninput={() => keep(area.value)}
    {onkeydown}
  >
    {label}
  </vscode-text-area>
  <Button label={verb} icon="send" disabled={disabled || text.trim() === ''} onclick={submit} />
</div>

<style>
  div {
    display: flex;
    gap: 4px;
    align-items: end;
  }
  vscode-text-area {
    flex: 1;
    min-width: 0;
  }
  vscode-text-area::part(control) {
    display: block;
    padding: 5px 7px;
  }
</style>

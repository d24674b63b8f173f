<!-- @component A box to write in. What is typed is kept until it has been sent. -->
<script lang="ts">
  import type { TextArea } from '@vscode/webview-ui-toolkit';
  import Button from './Button.svelte';
  import { recall, remember } from './editor';

  /** Resolves to whether the text went. */
  type Send = (text: string) => Promise<boolean>;

  interface Props {
    /** Under which name the unsent text is kept. */
    key: string;
    label: string;
    verb: string;
    disabled?: boolean;
    /** It may be sent with no text. */
    optional?: boolean;
    send: Send;
    /** A second way to send, offered once there is text. */
    other?: { label: string; send: Send };
  }

  let { key, label, verb, disabled = false, optional = false, send, other }: Props = $props();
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

  async function submit(by = send): Promise<void> {
    const sent = text;
    if (disabled || sending || (sent.trim() === '' && !optional)) return;
    sending = true;
    if ((await by(sent)) && text.startsWith(sent)) keep(text.slice(sent.length));
    sending = false;
  }

  function onkeydown(event: KeyboardEvent): void {
    if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    void submit();
  }
</script>

<div class="inline wrap">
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
  <Button
    label={verb}
    icon="send"
    disabled={disabled || (text.trim() === '' && !optional)}
    onclick={submit}
  />
  {#if other && text.trim() !== ''}
    <p><Button label={other.label} {disabled} onclick={() => submit(other.send)} /></p>
  {/if}
</div>

<style>
  div {
    gap: 4px;
    align-items: end;
  }
  p {
    flex-basis: 100%;
    text-align: end;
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

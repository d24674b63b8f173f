<!-- @component A value that becomes a box to type in when it is clicked. Enter or leaving saves, and Esc does not. -->
<script lang="ts">
  import { type Snippet, tick } from 'svelte';

  interface Props {
    label: string;
    value: string;
    /** Resolves to whether it was saved. If not, the box stays. */
    save: (text: string) => Promise<boolean>;
    children: Snippet;
  }

  let { label, value, save, children }: Props = $props();
  let edit = $state<{ from: string; typed: string }>();
  let button = $state<HTMLElement>();
  let saving = false;

  async function end(keep: boolean, refocus: boolean): Promise<void> {
    if (saving || !edit) return;
    saving = true;
    if (!keep || edit.typed === edit.from || (await save(edit.typed))) edit = undefined;
    await tick();
    saving = false;
    if (refocus) button?.focus();
  }

  function onkeydown(event: KeyboardEvent): void {
    if (event.isComposing || (event.key !== 'Enter' && event.key !== 'Escape')) return;
    event.preventDefault();
    event.stopPropagation();
    void end(event.key === 'Enter', true);
  }
</script>

{#if edit}
  <input
    type="text"
    aria-label={label}
    bind:value={edit.typed}
    {onkeydown}
    onblur={() => document.hasFocus() && end(true, false)}
    {@attach (input) => input.focus()}
  />
{:else}
  <button
    class="editable"
    title={label}
    bind:this={button}
    onclick={() => (edit = { from: value, typed: value })}
  >
    {@render children()}
  </button>
{/if}

<style>
  input {
    width: 100%;
  }
</style>

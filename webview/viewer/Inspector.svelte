<!-- @component One resource, beside the list that it was chosen in. -->
<script lang="ts">
  import ResourceView from './resource/ResourceView.svelte';
  import { store } from './store.svelte';

  let { ref, close }: { ref: string; close: () => void } = $props();
  const wide = $derived(store.typeNamed(ref.split('/')[0] ?? '')?.view !== 'small');

  $effect(() => {
    void store.ask({ ask: 'inspect', ref });
  });
  $effect(() => () => void store.ask({ ask: 'inspect', ref: null }));
</script>

<svelte:window onkeydown={({ key }) => key === 'Escape' && close()} />

<aside class={{ wide }} aria-label="Inspector">
  {#key ref}<ResourceView {ref} {close} />{/key}
</aside>

<style>
  aside {
    display: flex;
    flex: none;
    flex-direction: column;
    width: 360px;
    border-left: 1px solid var(--line);
    background: var(--vscode-editor-background);
  }
  .wide {
    width: 480px;
  }
  @media (width < 800px) {
    aside,
    .wide {
      position: absolute;
      inset: 0;
      z-index: 2;
      width: auto;
    }
  }
</style>

<!-- @component A need in one line. Nothing can be decided here, because it does not show the whole. -->
<script lang="ts">
  import type { NeedCard } from '../../../src/engine/overview/need-cards';
  import Icon from '../../ui/Icon.svelte';
  import { NEED_ICONS } from './icons';

  let { card, unfold }: { card: NeedCard; unfold: () => void } = $props();

  const { kind, who, title, about, detail } = $derived(card);
  const subject = $derived(detail?.as === 'code' ? detail.text : about);
</script>

<button
  class="needs-you inline"
  aria-expanded="false"
  title={[who, title, subject].filter(Boolean).join('\n')}
  onclick={unfold}
>
  <Icon name={NEED_ICONS[kind]} />
  <span class="clipped">{title} <span class="muted">{subject}</span></span>
</button>

<style>
  button {
    width: 100%;
    height: 23px;
    padding: 0 9px;
    border-left: 3px solid var(--tone);
    border-radius: 4px;
    background: var(--raised);
  }
  button:hover {
    background: var(--vscode-list-hoverBackground);
  }
</style>

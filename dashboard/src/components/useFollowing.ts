import { useEffect, useRef } from "react";

const NEAR_PX = 40;

/** Keeps a scrolling element at its end as its content grows, unless the reader has scrolled back. */
export function useFollowing(isWanted = true) {
  const ref = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const element = ref.current;
    if (!element || !isWanted) return;
    let isFollowing = true;
    let top = element.scrollTop;
    const follow = () => isFollowing && element.scrollTo({ top: element.scrollHeight });
    // Content may grow between a scroll and its event, so only a move upwards ends the following.
    const notice = () => {
      const isAtEnd = element.scrollHeight - element.scrollTop < element.clientHeight + NEAR_PX;
      isFollowing = isAtEnd || (isFollowing && element.scrollTop >= top);
      top = element.scrollTop;
    };
    const [changes, sizes] = [new MutationObserver(follow), new ResizeObserver(follow)];
    changes.observe(element, { childList: true, characterData: true, subtree: true });
    sizes.observe(element);
    element.addEventListener("scroll", notice);
    return () => {
      changes.disconnect();
      sizes.disconnect();
      element.removeEventListener("scroll", notice);
    };
  }, [isWanted]);
  return ref;
}

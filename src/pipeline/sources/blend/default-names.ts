/** Names that a program gave to an action in a .blend file, which say nothing about the motion. */
export const DEFAULT_ACTION_NAME = /(Action|mixamo\.com|Layer0|Take 001)(\.\d+)?$/;

/** The same for an NLA track. */
export const DEFAULT_TRACK_NAME = /^(NlaTrack|\[Action Stash\])(\.\d+)?$/;

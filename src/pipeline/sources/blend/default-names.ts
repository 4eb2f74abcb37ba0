/** Names that a program gave to an action in a .blend file, which say nothing about the motion. */
export const DEFAULT_ACTION_NAME = /(Action|mixamo\.com|Layer0|Take 001)(\.\d+)?$/;

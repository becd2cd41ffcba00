on run argv
	set wanted to item 1 of argv
	if application id "com.apple.Terminal" is not running then error "Terminal is not running"
	tell application id "com.apple.Terminal"
		repeat with aWindow in (get windows)
			set itsTabs to {}
			-- The settings window has no tabs.
			try
				set itsTabs to tabs of aWindow
			end try
			repeat with aTab in itsTabs
				-- A tab whose shell has ended may still name a tty that another has now.
				if (tty of aTab) is wanted and (processes of aTab) is not {} then
					set selected of aTab to true
					if miniaturized of aWindow then set miniaturized of aWindow to false
					set frontmost of aWindow to true
					activate
					return
				end if
			end repeat
		end repeat
	end tell
	error "no tab of Terminal has its tty"
end run

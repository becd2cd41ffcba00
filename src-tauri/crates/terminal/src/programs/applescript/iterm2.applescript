on run argv
	set wanted to item 1 of argv
	if application id "com.googlecode.iterm2" is not running then error "iTerm2 is not running"
	tell application id "com.googlecode.iterm2"
		repeat with aWindow in (get windows)
			repeat with aTab in (get tabs of aWindow)
				repeat with aSession in (get sessions of aTab)
					if (tty of aSession) is wanted then
						tell aSession to select
						tell aTab to select
						if miniaturized of aWindow then set miniaturized of aWindow to false
						tell aWindow to select
						activate
						return
					end if
				end repeat
			end repeat
		end repeat
	end tell
	error "no tab of iTerm2 has its tty"
end run

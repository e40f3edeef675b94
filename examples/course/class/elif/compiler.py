print("Syntax error in line 3")
